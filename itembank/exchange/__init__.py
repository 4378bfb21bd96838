"""Files to and from plain records. Nothing here touches the database."""
