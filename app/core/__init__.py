"""What every feature stands on: settings, database, locks, clock, mail and job records."""
