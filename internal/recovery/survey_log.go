package recovery

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/marrow/marrow/internal/aof"
)

// partName matches the files of a log, under any appendfilename.
var partName = regexp.MustCompile(`\.(\d+)\.(incr\.aof|base\.rdb|base\.aof)$`)

// maxManifest is above the limit of [aof.ReadManifest], which words the refusal.
const maxManifest = 32 << 20

func (f *Folder) surveyLog() error {
	names, err := f.FS.List(f.Path(aof.Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	listed := map[string]bool{}
	if err := f.findManifest(names, listed); err != nil {
		return err
	}
	for _, name := range names {
		if strings.HasSuffix(name, RetiredSuffix) {
			if err := f.addRetired(name, listed); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if !listed[name] {
			if err := f.addUnlisted(name); err != nil {
				return err
			}
		}
	}
	return f.checkBase(names)
}

// checkBase refuses a manifest without a checksum that has lost the line of its base. A log rightly has
// none only if it has every increment from the first. Any base beside it is then marrow's copy of those.
func (f *Folder) checkBase(names []string) error {
	if f.Manifest == nil || f.Manifest.Base != nil || f.Manifest.Sealed {
		return nil
	}
	for _, name := range names {
		if match := partName.FindStringSubmatch(name); match == nil || match[2] == "incr.aof" || !IsData(name) {
			continue
		}
		if f.Manifest.Increments[0].Seq > 1 || !slices.Contains(f.Leftovers, InLog(name)) {
			return refuse(ErrDamaged, "%q lists no base, and there is %q: restore its line, or move it away", f.ManifestPath, InLog(name))
		}
	}
	return nil
}

// IsManifest leaves out Redis's temporary manifest, and hidden files such as macOS's "._" twins.
func IsManifest(name string) bool {
	return strings.HasSuffix(name, ".manifest") && !strings.HasPrefix(name, "temp-") && !strings.HasPrefix(name, ".")
}

// IsData reports whether a name in the log's folder is like that of a base or an increment.
func IsData(name string) bool {
	ext := filepath.Ext(name)
	return (ext == ".aof" || ext == ".rdb") && !strings.HasPrefix(name, "temp-") && !strings.HasPrefix(name, ".")
}

func (f *Folder) findManifest(names []string, listed map[string]bool) error {
	found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsManifest(name) })
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		return refuse(ErrConflict, "%s holds several logs, %q: move all but one away", aof.Dir, found)
	}
	f.ManifestPath, listed[found[0]] = InLog(found[0]), true
	m, err := f.readManifest(f.ManifestPath)
	if err != nil {
		return err
	}
	f.Manifest = m
	for _, part := range append(m.Parts(), m.History...) {
		listed[part.Name] = true
	}
	return f.describeLog()
}

func (f *Folder) readManifest(name string) (*aof.Manifest, error) {
	r, err := f.FS.Open(f.Path(name))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(r, maxManifest))
	if err := errors.Join(err, r.Close()); err != nil {
		return nil, err
	}
	m, err := aof.ReadManifest(bytes.NewReader(text))
	if err != nil {
		return nil, refuse(ErrDamaged, "%q: %w", name, err)
	}
	return m, nil
}

func (f *Folder) describeLog() error {
	f.Log = &Source{Name: aof.Dir, Note: noteAmong(f.Manifest.Comments)}
	all := f.Manifest.Bytes()
	for _, part := range f.Manifest.Parts() {
		file, err := Describe(f.FS, f.Dir, InLog(part.Name))
		if err != nil {
			return err
		}
		if file == nil {
			return refuse(ErrDamaged, "%q is missing, and %q lists it", InLog(part.Name), f.ManifestPath)
		}
		f.Log.Files, all = append(f.Log.Files, file.Name), append(all, file.Print...)
		if file.changed.After(f.Log.changed) {
			f.Log.changed = file.changed
		}
	}
	f.Log.Print = fingerprint(all)
	return nil
}

// addRetired takes the rest of a log that was being deleted. Redis may have used some of its names again since.
func (f *Folder) addRetired(name string, listed map[string]bool) error {
	m, err := f.readManifest(InLog(name))
	if err != nil {
		return err
	}
	f.Retired, listed[name] = append(f.Retired, InLog(name)), true
	for _, part := range append(m.Parts(), m.History...) {
		if !listed[part.Name] {
			f.Leftovers, listed[part.Name] = append(f.Leftovers, InLog(part.Name)), true
		}
	}
	return nil
}

// addUnlisted judges a file that no manifest names. A crash leaves an empty increment or a
// base that is a copy of the log. Anything more is data that opening would seem to lose.
func (f *Folder) addUnlisted(name string) error {
	path, ext := InLog(name), filepath.Ext(name)
	if ext == TempSuffix {
		f.Leftovers = append(f.Leftovers, path)
		return nil
	}
	f.Strays = append(f.Strays, name)
	if !IsData(name) {
		return nil
	}
	info, err := f.FS.Stat(f.Path(path))
	if err != nil || info.IsDir {
		return err
	}
	if f.Manifest == nil && info.Size > 0 {
		return refuse(ErrDamaged, "%q has no manifest: restore %q, or move %s away to open without the log", path, f.ManifestPath, aof.Dir)
	}
	if match := partName.FindStringSubmatch(name); match != nil && f.Manifest != nil {
		seq, _ := strconv.ParseInt(match[1], 10, 64) // too large gives the largest
		return f.addUnlistedPart(name, seq, match[2] == "incr.aof", info.Size)
	}
	return nil
}

func (f *Folder) addUnlistedPart(name string, seq int64, increment bool, size int64) error {
	var ours bool
	switch {
	case increment && seq < f.Manifest.NextIncrement().Seq || !increment && seq < f.Manifest.NextBase().Seq:
	case increment && size > 0:
		return refuse(ErrDamaged, "%q is newer than all that %q lists: restore the manifest that lists it, or move it away",
			InLog(name), f.ManifestPath)
	case increment:
		ours = f.Log.Note != nil
	default:
		base, err := Describe(f.FS, f.Dir, InLog(name))
		if err != nil {
			return err
		}
		ours = base != nil && base.Note != nil
	}
	if ours {
		f.Leftovers, f.Strays = append(f.Leftovers, InLog(name)), f.Strays[:len(f.Strays)-1]
	}
	return nil
}
