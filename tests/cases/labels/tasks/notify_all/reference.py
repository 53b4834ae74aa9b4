def notify(users, mailer):
    active = [u for u in users if u.active]
    for u in active:
        mailer.send(u.email, f"Hi {u.name}")
    return len(active)
