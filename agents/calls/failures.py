"""What a failed model call means, in the provider's own words and with the remedy."""

from dataclasses import dataclass
from typing import Any, Literal

from botocore import exceptions as boto
from langchain_core import exceptions as chain
from langchain_core.messages import AIMessage

from ...config.redaction import quotable

FailureKind = Literal["throttled", "passing", "unreachable", "invalid", "exhausted", "denied", "declined", "blocked"]

_HAPPENED: dict[FailureKind, str] = {
    "throttled": "{} was throttled",
    "passing": "{} failed",
    "unreachable": "{} can't be reached",
    "invalid": "{} rejected the request",
    "exhausted": "{} has used up its quota",
    "denied": "access to {} was refused",
    "declined": "{} declined to answer",
    "blocked": "a guardrail stopped {}",
}
_SIGN_IN = "Renew your AWS credentials (`aws sso login`, new keys or a new API key)"
_PICK_MODEL = "Check AWS_REGION and the model's name, with its inference profile (global., us., eu.)"
_RAISE_QUOTA = "If this keeps happening, lower max_concurrent or ask for a higher quota"
_DENIALS = {
    "ExpiredToken": _SIGN_IN,
    "ExpiredTokenException": _SIGN_IN,
    "UnrecognizedClientException": _SIGN_IN,
    "InvalidClientTokenId": _SIGN_IN,
    "InvalidSignatureException": f"{_SIGN_IN}, and check this machine's clock",
    "IncompleteSignature": _SIGN_IN,
    "AccessDenied": "Check that your identity may assume its role",
    "AccessDeniedException": "Check that your credentials are current and allow bedrock:InvokeModel on this model, "
    "and that the account has access to it in this region",
    "ResourceNotFoundException": _PICK_MODEL,
}
_SHARED_CODES: tuple[tuple[int, str, FailureKind, str], ...] = (
    (429, "per day", "exhausted", "Wait for the daily quota to refill, or raise it under Service Quotas"),
    (404, "use case", "denied", "Submit Anthropic's use-case form in the Bedrock console, and allow it 15 minutes"),
    (403, "payment", "denied", "Give the AWS account a payment method that AWS Marketplace accepts"),
    (
        403,
        "marketplace",
        "denied",
        "Call the model once as an identity that has aws-marketplace:Subscribe and aws-marketplace:ViewSubscriptions",
    ),
    (400, "model identifier", "denied", _PICK_MODEL),
    (400, "on-demand throughput", "denied", _PICK_MODEL),
    (400, "inference profile", "denied", _PICK_MODEL),
)
"""Bedrock gives these no error code of their own, so only their words tell them from others of the same status."""
_NO_CREDENTIALS = (
    boto.NoCredentialsError,
    boto.CredentialRetrievalError,
    boto.TokenRetrievalError,
    boto.SSOError,
    boto.NoAuthTokenError,
    boto.InvalidEndpointConfigurationError,
)
_NO_ACCESS = (chain.ModelAuthenticationError, chain.ModelPermissionDeniedError, chain.ModelNotFoundError)
_ENDINGS: dict[str, FailureKind | Literal["cut_off"]] = {
    "guardrail_intervened": "blocked",
    "content_filter": "declined",
    "refusal": "declined",
    "error": "passing",
    "length": "cut_off",
    "max_tokens": "cut_off",
    "context_exceeded": "cut_off",
}


@dataclass(eq=False)
class CallFailure(Exception):
    """One failed call. Its text holds no secret, and is fit for a report."""

    model: str
    kind: FailureKind
    code: str
    words: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{_HAPPENED[self.kind].format(self.model)} ({': '.join(filter(None, (self.code, self.words)))})"

    @property
    def headline(self) -> str:
        """What happened, to begin a sentence with."""
        said = str(self)
        return said if said.startswith(self.model) else said[0].upper() + said[1:]

    @property
    def advice(self) -> str:
        """The remedy as a sentence to append, or nothing if none is known."""
        return self.remedy and f" {self.remedy}."

    def explained(self) -> str:
        """Return what happened and the remedy, in whole sentences."""
        return f"{self.headline}.{self.advice}"


def diagnose(error: Exception, model: str, client: object) -> CallFailure:
    """Return the failure that a client's exception stands for. Any key that `client` holds is kept out of it."""
    if isinstance(error, boto.ClientError):
        response: Any = vars(error)["response"]
        code, message = response["Error"].get("Code", ""), response["Error"].get("Message", "")
        kind, remedy = _from_bedrock(response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0), code, message)
    else:
        code, message, (kind, remedy) = type(error).__name__, str(error), _from_client(error)
    return CallFailure(model, kind, code, quotable(message, client), remedy)


def _from_bedrock(status: int, code: str, message: str) -> tuple[FailureKind, str]:
    for its_status, words, kind, remedy in _SHARED_CODES:
        if status == its_status and words in message.lower():
            return kind, remedy
    if code in _DENIALS or status in (401, 403):
        return "denied", _DENIALS.get(code, _SIGN_IN)
    return _by_status(status)


def _from_client(error: Exception) -> tuple[FailureKind, str]:
    status = getattr(error, "status_code", None)
    if isinstance(error, _NO_CREDENTIALS):
        return "denied", _SIGN_IN
    if isinstance(error, boto.EndpointConnectionError | boto.ProxyConnectionError | boto.SSLError):
        return "unreachable", "Check the network, and that AWS_REGION is a region with Bedrock"
    if isinstance(error, _NO_ACCESS) or status in (401, 403, 404):
        return "denied", "Check the provider's API key and the model's name"
    if getattr(error, "code", None) == "insufficient_quota":
        return "exhausted", "Check the account's plan and billing"
    if isinstance(error, chain.ModelRateLimitError):
        return "throttled", _RAISE_QUOTA
    if isinstance(status, int):
        return _by_status(status)
    passing = getattr(error, "is_retryable", not isinstance(error, boto.ParamValidationError | TypeError))
    return "passing" if passing else "invalid", ""


def _by_status(status: int) -> tuple[FailureKind, str]:
    if status == 429:
        return "throttled", _RAISE_QUOTA
    return "passing" if status in (408, 424) or status >= 500 else "invalid", ""


def stop_reason(reply: AIMessage) -> str:
    """Return why the reply ended, as its provider puts it."""
    reasons = (reply.response_metadata.get(key) for key in ("finish_reason", "done_reason", "stop_reason"))
    return str(next(filter(None, reasons), "")).lower()


def _ending(reply: AIMessage) -> FailureKind | Literal["cut_off"] | None:
    # Not every integration sets LangChain's common name, and that doesn't tell a guardrail from a refusal.
    return _ENDINGS.get(stop_reason(reply)) or _ENDINGS.get(reply.response_metadata.get("normalized_finish_reason", ""))


def cut_off(reply: AIMessage) -> bool:
    """Whether the reply ran into a token limit."""
    return _ending(reply) == "cut_off"


def failure_in(reply: AIMessage, model: str) -> CallFailure | None:
    """Return the failure in a reply that came back as a success, such as a refusal, or None."""
    if (kind := _ending(reply)) is None or kind == "cut_off":
        return None
    details: Any = reply.response_metadata.get("stop_details") or {}
    words = details.get("explanation") or reply.additional_kwargs.get("refusal") or reply.text
    return CallFailure(model, kind, stop_reason(reply), quotable(words))
