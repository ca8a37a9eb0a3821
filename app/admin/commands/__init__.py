"""An operator's commands. What they change goes in the action log, as from the console."""
