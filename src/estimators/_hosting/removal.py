"""Delete an endpoint and what stands behind it, in whichever order the user asks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from estimators._backends.sagemaker.refusals import is_missing
from estimators._hosting import endpoints
from estimators._hosting.endpoints import CONFIG, ENDPOINT, MODEL
from estimators._hosting.updating import model_names
from estimators._util.aws_errors import reworded
from estimators.exceptions import AWSError

if TYPE_CHECKING:
    from estimators.session import Session


class Removal:
    """Only the endpoint leads to its config and its models, so their names are kept here."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._config: str | None = None
        self._models: list[str] | None = None

    def delete_endpoint(self, session: Session, *, with_config: bool) -> None:
        """The endpoint goes first and whatever else fails, since only it is billed."""
        unread: AWSError | None = None
        try:
            self._look(session)
        except AWSError as error:
            unread = error
        endpoints.delete(session, ENDPOINT, self.name, missing_ok=self._config is not None)
        if not with_config:
            return
        try:
            if self._config is not None:
                endpoints.delete(session, CONFIG, self._config, missing_ok=True)
            elif unread:
                raise unread
        except AWSError as error:
            message = f"The endpoint {self.name} is deleted, but not its config. {error}"
            raise reworded(error, message, AWSError) from None

    def delete_models(self, session: Session) -> None:
        try:
            self._look(session)
        except AWSError as error:
            if self._models is None or not is_missing(error):
                message = f"The models of {self.name} are not known, so none is deleted. {error}"
                raise reworded(error, message, AWSError) from None
        failures = []
        for name in self._models or ():
            try:
                endpoints.delete(session, MODEL, name, missing_ok=True)
            except AWSError as error:
                failures.append(error)
        if failures:
            raise reworded(failures[0], "\n".join(map(str, failures)), AWSError)

    def _look(self, session: Session) -> None:
        """Ask each time, since anybody may have updated the endpoint."""
        config = endpoints.describe(session, ENDPOINT, self.name)["EndpointConfigName"]
        if config != self._config:
            self._config, self._models = config, None
        self._models = model_names(endpoints.describe(session, CONFIG, config))
