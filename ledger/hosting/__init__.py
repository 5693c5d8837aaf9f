"""What the web table and the Discord bot share: connections, who is looking, and notices."""
