"""Files and pasted text into drafts of messages. Nothing here touches the database."""
