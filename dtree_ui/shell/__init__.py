"""What surrounds the pages: the launcher, the navigation and the sidebar."""
