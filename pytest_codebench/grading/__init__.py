"""Grade answers. `worker` takes jobs, and `task_grader` holds the steps of grading one attempt."""
