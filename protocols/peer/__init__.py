"""What nodes say to each other. docs/peer-protocol.md describes it for other implementations."""

VERSION = 1
ROOT = f"/peer/v{VERSION}"
