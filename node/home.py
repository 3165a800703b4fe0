"""The folder that holds one node's data."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def default(cls) -> "Home":
        return cls(platformdirs.user_data_path("edumesh"))

    @property
    def settings(self) -> Path:
        return self.root / "edumesh.toml"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog"

    @property
    def derived(self) -> Path:
        """The RDF and text indexes. They follow the catalog, so this folder can be deleted."""
        return self.root / "derived"

    @property
    def key(self) -> Path:
        return self.root / "node.key"

    @property
    def vocabularies(self) -> Path:
        """Vocabularies built here, one a language. They take the place of the bundled one."""
        return self.root / "vocabularies"

    @property
    def models(self) -> Path:
        """Models trained here. They take the place of the bundled ones."""
        return self.root / "models"

    @property
    def address(self) -> Path:
        """Holds the local URL of the node while it runs."""
        return self.root / "address"

    @property
    def admin_token(self) -> Path:
        return self.root / "admin.token"

    @property
    def compaction_due(self) -> Path:
        """Present while the catalog's free pages may still hold an erased name."""
        return self.root / "compaction.due"

    @property
    def serving_lock(self) -> Path:
        """Held while the node runs."""
        return self.root / "serving.lock"
