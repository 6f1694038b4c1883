"""The `.env` file, which the command and the server read and the library doesn't."""

from dotenv import load_dotenv

from ..schema.errors import SettingsError


def load_env_file() -> None:
    """Load `.env` from the current folder, if it is there. Raises `SettingsError` if it can't be read."""
    try:
        load_dotenv(".env", encoding="utf-8-sig")
    except ValueError:
        raise SettingsError("Can't read .env, which isn't UTF-8 text: save it as UTF-8.") from None
    except OSError as error:
        raise SettingsError(f"Can't read .env: {error.strerror}.") from None
