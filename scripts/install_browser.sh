#!/bin/sh
# Makes sure that the tests find Chromium. The argument is the Python that has Playwright.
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
else
    "$1" -m playwright install chromium
fi
