"""Flask-Security's messages and e-mail subjects, in our voice."""

_SUCCESSES = {
    "CONFIRM_REGISTRATION": "We have sent a link to %(email)s.",
    "CONFIRMATION_REQUEST": "If %(email)s needs confirming, a link is on its way.",
    "EMAIL_CONFIRMED": "Your e-mail address is confirmed.",
    "ALREADY_CONFIRMED": "Your e-mail address is already confirmed.",
    "PASSWORD_RESET_REQUEST": "If %(email)s has an account, a link is on its way.",
    "PASSWORD_RESET_NO_LOGIN": "Your new password is saved. Sign in with it.",
    "PASSWORD_CHANGE": "Your new password is saved.",
    "CHANGE_EMAIL_SENT": "Open the link that we have sent to %(email)s.",
    "CHANGE_EMAIL_CONFIRMED": "Your e-mail address is changed.",
    "REAUTHENTICATION_SUCCESSFUL": "Thank you. Carry on.",
}
_BAD_LINK = "That link is incomplete or has been used. Ask for a new one."
_OLD_LINK = "That link lasted %(within)s. Ask for a new one."
_ERRORS = {
    "GENERIC_AUTHN_FAILED": "That e-mail address and password do not match.",
    "UNAUTHENTICATED": "Sign in to continue.",
    "REAUTHENTICATION_REQUIRED": "Type your password again to continue.",
    "EMAIL_NOT_PROVIDED": "Type your e-mail address.",
    "INVALID_EMAIL_ADDRESS": "That is not an e-mail address.",
    "PASSWORD_NOT_PROVIDED": "Type a password.",
    "PASSWORD_INVALID_LENGTH": "A password needs at least %(length)s characters, and at most 128.",
    "INVALID_PASSWORD": "That is not your password.",
    "RETYPE_PASSWORD_MISMATCH": "The two passwords differ.",
    "PASSWORD_IS_THE_SAME": "That is your current password. Choose a new one.",
    "INVALID_CONFIRMATION_TOKEN": _BAD_LINK,
    "INVALID_RESET_PASSWORD_TOKEN": _BAD_LINK,
    "API_ERROR": _BAD_LINK,
    "CONFIRMATION_EXPIRED": _OLD_LINK,
    "PASSWORD_RESET_EXPIRED": _OLD_LINK,
    "CHANGE_EMAIL_EXPIRED": _OLD_LINK,
}

CONFIG = {
    **{f"SECURITY_MSG_{name}": (text, "success") for name, text in _SUCCESSES.items()},
    **{f"SECURITY_MSG_{name}": (text, "error") for name, text in _ERRORS.items()},
    "SECURITY_EMAIL_SUBJECT_REGISTER": "Your Munchable account",
    "SECURITY_EMAIL_SUBJECT_CONFIRM": "Confirm your e-mail address for Munchable",
    "SECURITY_EMAIL_SUBJECT_PASSWORD_RESET": "Choose a new Munchable password",
    "SECURITY_EMAIL_SUBJECT_PASSWORD_NOTICE": "Your Munchable password has been reset",
    "SECURITY_EMAIL_SUBJECT_PASSWORD_CHANGE_NOTICE": "Your Munchable password has been changed",
    "SECURITY_CHANGE_EMAIL_SUBJECT": "Confirm your new e-mail address for Munchable",
}
