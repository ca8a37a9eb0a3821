"""The console's pages. Each action calls the function that its feature or job would."""
