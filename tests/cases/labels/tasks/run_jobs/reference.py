def run_all(jobs):
    return [j() for j in jobs]
