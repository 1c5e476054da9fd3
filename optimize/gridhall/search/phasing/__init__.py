"""Which halls open in which period, by a dynamic programme. It bounds an option, and mostly finds its optimum."""
