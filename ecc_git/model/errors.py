"""The ways in which a call of the model fails."""

from ecc_git.core.errors import EccError

CHECK_COMMAND = "Check `model.backend` and `model.command` with `ecc-git config`."
CHOOSE_MODEL = (
    "Name a model that you can use with `ecc-git config set model.name NAME`."
    " The name `default` leaves the choice to the client."
)


class ModelUnavailable(EccError):
    """The model gave no usable answer. The caller goes on without the model, and says so."""


def invalid_output(why: str) -> ModelUnavailable:
    return ModelUnavailable("model-output", f"The model's output is invalid: it {why}.", CHECK_COMMAND)
