"""nbgrader's settings for this course. Copy this file into any course folder."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "forward-propagation"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
