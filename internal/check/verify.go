package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store"
)

var errEmpty = fmt.Errorf("there is no %s, %s or manifest to check", recovery.DumpName, recovery.SingleName)

// IsDamage tells the errors that are about the files' contents from failures to read or write.
func IsDamage(err error) bool {
	return errors.Is(err, recovery.ErrDamaged) || errors.Is(err, recovery.ErrConflict) ||
		errors.As(err, new(*aof.DamageError)) || errors.As(err, new(*recovery.CommandError))
}

// Data is what sound files hold. The caller closes it.
type Data struct {
	*recovery.Result
	// Files are those that were loaded, in order.
	Files []File
	// Unread are the data files that a store would pass over.
	Unread []string
}

// File is a name and a length.
type File struct {
	Name string
	Size int64
}

// Verify loads the input into memory. It passes over what marrow cannot hold, and lists that.
func (in *Input) Verify(ctx context.Context) (*Data, error) { return in.load(ctx, in.view()) }

func (in *Input) load(ctx context.Context, v *view) (*Data, error) {
	load := loadFolder
	if in.shape == oneFile {
		load = loadFile
	}
	result, err := load(ctx, v, recovery.Options{SkipUnsupported: true, Store: store.Options{LazyExpiry: true}})
	if err != nil {
		return nil, err
	}
	result.Recovery.Finish(nil)
	d := &Data{Result: result}
	if result.Source == nil {
		return nil, errors.Join(errEmpty, d.Close())
	}
	for _, name := range result.Source.Files {
		d.Files = append(d.Files, File{name, v.files[name].size})
	}
	d.Unread = slices.DeleteFunc(v.names(), func(name string) bool {
		return slices.Contains(result.Source.Files, name) || !strings.HasSuffix(name, ".rdb") && !strings.HasSuffix(name, ".aof")
	})
	return d, nil
}

func loadFolder(ctx context.Context, v *view, opts recovery.Options) (*recovery.Result, error) {
	folder, err := recovery.Survey(v, "")
	if err != nil {
		return nil, err
	}
	return folder.Load(ctx, opts)
}

func loadFile(ctx context.Context, v *view, opts recovery.Options) (*recovery.Result, error) {
	name := v.names()[0]
	f := v.files[name]
	loader, err := recovery.NewLoader(opts)
	if err != nil {
		return nil, err
	}
	end, err := loader.File(ctx, name, f.open(), f.size)
	if err == nil && end.Offset == 0 && end.Torn > 0 && !startsAsLog(f) {
		err = &aof.DamageError{File: name, Reason: "it is neither an RDB nor an append-only file, nor named as a manifest"}
	}
	if err != nil {
		return nil, errors.Join(err, loader.DB.Close())
	}
	result := &recovery.Result{Loader: loader, Source: &recovery.Source{Name: name, Files: []string{name}}, Ends: []aof.End{end}}
	if end.Torn > 0 {
		result.Tail = &recovery.Tail{File: name, Offset: end.Offset, Size: end.Torn}
	}
	loaded := loader.DB.Stats().Keys
	loader.Recovery.Settle()
	result.Keys = loader.DB.Stats().Keys
	result.Expired = loaded - result.Keys
	return result, nil
}

// startsAsLog keeps any file at all from passing as one long torn tail.
func startsAsLog(f file) bool {
	head := make([]byte, min(f.size, 3))
	_, err := f.open().ReadAt(head, 0)
	return err == nil && slices.ContainsFunc([]string{"#m1", "#TS", "*"}, func(start string) bool {
		return strings.HasPrefix(string(head), start) || strings.HasPrefix(start, string(head))
	})
}

// Close frees the data.
func (d *Data) Close() error { return d.DB.Close() }

// Census counts the keys of each type in one database.
func (d *Data) Census(db int) (map[string]int64, error) {
	view, err := d.DB.Select(db)
	if err != nil {
		return nil, err
	}
	types := map[string]int64{}
	for key, err := range view.KeysSeq("*") {
		if err != nil {
			return nil, err
		}
		kind, err := view.Type(key)
		if err != nil {
			return nil, err
		}
		types[kind]++
	}
	delete(types, "none") // they have just expired
	return types, nil
}
