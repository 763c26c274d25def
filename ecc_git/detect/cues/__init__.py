"""Find lessons in what a person typed, offline, from the grammar of English and Chinese."""

from ecc_git.detect.cues.message import Finding, Reading, detect
from ecc_git.detect.cues.specificity import stands_alone
from ecc_git.detect.cues.topics import Facets, describe

__all__ = ["Facets", "Finding", "Reading", "describe", "detect", "stands_alone"]
