"""What runs the course: checks, questions, grading and the command line."""
