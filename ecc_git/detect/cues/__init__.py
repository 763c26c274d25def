"""Find lessons in what a person typed, offline, from the grammar of English and Chinese."""

from ecc_git.detect.cues.facets import Facets, describe
from ecc_git.detect.cues.message import Finding, Reading, detect
from ecc_git.detect.cues.references import stands_alone

__all__ = ["Facets", "Finding", "Reading", "describe", "detect", "stands_alone"]
