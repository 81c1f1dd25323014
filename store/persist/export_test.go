package persist

import (
	"context"

	"github.com/marrow/marrow/internal/vfs"
)

// OpenOn is [Open] on any file system.
var OpenOn = open

func open(fsys vfs.FS, dir string, opts Options) (*DB, error) {
	return openContext(context.Background(), fsys, dir, opts)
}
