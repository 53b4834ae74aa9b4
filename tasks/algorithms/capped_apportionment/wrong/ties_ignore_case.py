def apportion(
    total: int, weights: dict[str, int], caps: dict[str, int] | None = None
) -> dict[str, int]:
    if total < 0:
        return {name: -cents for name, cents in apportion(-total, weights, caps).items()}
    caps = caps or {}
    result = dict.fromkeys(weights, 0)
    free = {name: weight for name, weight in weights.items() if weight}
    while True:
        scale = sum(free.values())
        full = [name for name in free if name in caps and total * free[name] > caps[name] * scale]
        if not full:
            break
        for name in full:
            result[name] = caps[name]
            total -= caps[name]
            del free[name]
    if total and not free:
        raise ValueError(total)
    claims = []
    for name, weight in free.items():
        result[name], fraction = divmod(total * weight, scale)
        claims.append((-fraction, -weight, name))
    spare = total - sum(result[name] for name in free)
    for _, _, name in sorted(claims, key=lambda claim: (*claim[:2], claim[2].lower()))[:spare]:
        result[name] += 1
    return result
