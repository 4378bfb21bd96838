"""Images that items show."""
