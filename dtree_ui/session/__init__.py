"""Hold one visitor's project, its copy in the browser, and its link."""

#: The environment variable that names the file with which each visitor starts.
START_FILE = "DTREE_START_FILE"
#: The bytes of a start file that is on no disk, by its name.
FILES_IN_MEMORY: dict[str, bytes] = {}
