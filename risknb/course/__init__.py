"""What the tutorials use: each student's own data, self-checks, grading, and a check for torch."""

from risknb.course.grading import grade
from risknb.course.requirements import needs_torch
from risknb.course.student import Student, Verdict

__all__ = ["Student", "Verdict", "grade", "needs_torch"]
