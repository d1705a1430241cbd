"""One visitor's project, its copy in the browser, its link, and work in the background."""
