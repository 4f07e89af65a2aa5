"""Says where a program crashed. An agent inside it takes the stack, and woa names the frames."""
