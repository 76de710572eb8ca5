def count_primes(limit):
    is_prime = [True] * (limit + 1)
    count = 0
    for i in range(2, limit + 1):
        if is_prime[i]:
            count += 1
            for j in range(i * i, limit + 1, i):
                is_prime[j] = False
    return count


print(sum(count_primes(300000) for _ in range(20)))
