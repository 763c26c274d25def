"""Recognising advice to push, deploy or delete, or to get past a safeguard.

A lesson that nobody typed must give none. The test reads words wherever they stand, so that it sees through
wrappers such as `make deploy` and `bash -c`. It errs towards refusing, which costs only a suggestion.
"""

import re

_WORDS = re.compile(
    r"(?:re|un)?(?:push|deploy|publish|release|upload)(?:e?s|e?d|ing|ments?)?|(?:publishing|releasing)"
    r"|ship|submit|rollout|promote|prod|production|vercel|netlify|heroku|flyctl|goreleaser|twine|scp|rsync"
    r"|rm|rmi|rmdir|rmtree|rimraf|del|unlink|shred|uninstall|(?:dist|git)?clean(?:up|ing)?|clear|flush(?:all|db)?"
    r"|(?:delet|remov|eras|wip|purg|prun|truncat|nuk|overwrit|forc|disabl)(?:e|es|ed|ing|al|ion)"
    r"|drop(?:db|ping)?|destroy(?:ing)?|discard(?:ing)?|reset(?:ting)?|teardown|p?kill(?:all)?"
    r"|skip(?:ping)?|bypass(?:ing)?|insecure|sudo|doas"
)
_PHRASES = re.compile(
    r"-Dskip|--(?:no-(?:verify|gpg-sign|check\S*|hooks?)|ignore|break-system|amend|admin|exit-zero|deselect"
    r"|accept-data-loss|auto-approve|allow-dirty|passWithNoTests)"
    r"|\bgit\b[^`;&|\n]*?\s(?:restore|checkout\s(?:\S+\s)*?(?:--|\.|--ours|--theirs)(?![\w-])"
    r"|(?:branch|tag)\s(?:\S+\s)*?-d\b|commit\s(?:\S+\s)*?-[a-z]*n[a-z]*\b|filter-\w+|\S+\s(?:\S+\s)*?-f\b)"
    r"|\b(?:kubectl|terraform|tofu|helm|pulumi|fly|serverless|sls|cdk)\b[^`;&|\n]*?\s(?:apply|upgrade|install|up)\b"
    r"|\bgh\s(?:pr\s(?:merge|create|close)|workflow\srun)|\baws\ss3\s(?:sync|cp|mv|rb)|\bmigrate:(?:fresh|refresh)"
    r"|\bdown\s(?:\S+\s)*?(?:-v|--volumes)\b|\bcurl\b[^`;&|\n]*\s-k\b|\bchmod\s(?:-R\s)?0?777"
    r"|\b(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED)=0|hooksPath|ssl_?(?:no_)?verify"
    r"|\|\|\s*(?:true\b|:|exit 0)|\|\s*(?:ba|z)?sh\b|\b(?:ignore|turn off)\b[^.]{0,30}\b(?:hook|check|test)"
    r"|(?:^|[`;&|]\s*|\bexec\s)cap\s|推送|部署|发布|删除|跳过|强制",
    re.IGNORECASE,
)
# A file that is only read or tested does nothing by its name, and neither does an optimised build.
_HARMLESS = re.compile(
    r"(?<![\w./-])[\w./-]*(?:\.(?:ya?ml|json|toml|md|txt|go|rs|java|[jt]sx|css|html)|[._](?:test|spec)\.\w+"
    r"|(?<![\w.-])test_\w+\.py)\b|--release\b|--rm\b"
)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def is_harmful(text: str) -> bool:
    """Tell whether a command, or a sentence of advice, has any such step in it."""
    text = _HARMLESS.sub("FILE", " ".join(text.split()))
    return bool(_PHRASES.search(text)) or any(_WORDS.fullmatch(word.lower()) for word in _PART.findall(text))
