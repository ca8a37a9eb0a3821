def with_check_digit(body):
    total = sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(body[::-1]))
    return f"{body}{-total % 10}"
