package difftest

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
)

const maxTranscriptBytes = 64 << 10

// A Transcript is what Redis answered in some episodes.
type Transcript struct{ episodes []episode }

// Save writes as many episodes as fit in 64 KiB.
func (t Transcript) Save(path string) error {
	for n := len(t.episodes); n > 0; n = n * 9 / 10 {
		var file bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&file, gzip.BestCompression) // the level is valid
		if err := errors.Join(gob.NewEncoder(zip).Encode(t.episodes[:n]), zip.Close()); err != nil {
			return err
		}
		if file.Len() <= maxTranscriptBytes {
			return os.WriteFile(path, file.Bytes(), 0o644)
		}
	}
	return fmt.Errorf("no episode fits in %s", path)
}

// Load reads what [Transcript.Save] wrote.
func Load(path string) (t Transcript, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return t, err
	}
	zip, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return t, err
	}
	err = gob.NewDecoder(zip).Decode(&t.episodes)
	return t, err
}

// Replay returns a report of the first mismatch in each episode.
func (t Transcript) Replay(open Opener) (reports []string) {
	for i, ep := range t.episodes {
		c := checker{server: open(ep.Setup)}
		for _, e := range ep.Exchanges {
			if m := c.check(e); m != nil {
				reports = append(reports, fmt.Sprintf("episode %d (%s)\n  %s\n%s", i, ep.Setup, m.call, m))
				break
			}
		}
		c.server.Close()
	}
	return reports
}
