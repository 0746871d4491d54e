#!/bin/sh
# Makes sure that the tests find Chromium. Failing the system's package, it installs Playwright's own,
# if the argument names a Python that has Playwright.
set -eu

for name in "${CHROMIUM:-}" chromium chromium-browser google-chrome; do
    if command -v "$name" >/dev/null; then
        exit 0
    fi
done

# Ubuntu's package of this name only installs a snap.
if [ "$(id -u)" = 0 ] && grep -qsx 'ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y chromium >/dev/null
elif [ $# = 1 ]; then
    "$1" -m playwright install chromium
fi
