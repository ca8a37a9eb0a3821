"""What Stripe does with subscriptions and money, whoever asks: the API, a page or time."""
