package explain

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/marrow/marrow/inspect"
	"github.com/marrow/marrow/internal/aof"
	"github.com/marrow/marrow/internal/bridge"
	"github.com/marrow/marrow/internal/recovery"
	"github.com/marrow/marrow/store"
)

var accounts = []string{"ada", "bob"}

func teachAOF(l *Lesson) error {
	l.Redis = "Redis's log has no checksums, so it loads a changed value without noticing. Since version 7 it skips lines that start with #, " +
		"so it can still start from marrow's log. marrow syncs every write by default, where Redis, once its log is turned on, syncs once a second."
	var file []byte
	if err := inLoggedLab(func(b *lab, disk *memoryFile) { file = aofWrites(l, b, disk) }); err != nil {
		return err
	}
	return errors.Join(
		aofTornTail(l.step("A crash leaves a torn tail, which is dropped"), file),
		aofDamage(l.step("A changed byte is not taken for a crash"), file),
		aofSyncs(l.step("A batch shares one sync")))
}

// memoryFile is a disk that counts its syncs. One writer at a time uses it.
type memoryFile struct {
	bytes.Buffer
	syncs int
}

func (f *memoryFile) Sync() error  { f.syncs++; return nil }
func (f *memoryFile) Close() error { return nil }

func (f *memoryFile) Truncate(size int64) error {
	f.Buffer.Truncate(int(size))
	return nil
}

func inLoggedLab(experiment func(*lab, *memoryFile)) error {
	const salt = 0x5a17ed
	return inLab(store.Options{}, func(b *lab) {
		disk := new(memoryFile)
		log, start := aof.NewLog(disk, aof.Salted(salt), aof.Always), bridge.Recover(b.DB)
		start.Settle()
		start.Finish(log)
		experiment(b, disk)
		b.check(log.Close())
	})
}

// aofWrites returns the log, which ends with a transaction.
func aofWrites(l *Lesson, b *lab, disk *memoryFile) []byte {
	const ttl, amount = time.Hour, 30
	s := l.step("A write is logged as a command")
	b.set("100", 0, accounts...)
	b.set("x", ttl, "otp")
	s.show(drawLog(disk.Bytes(), 0, span{}))
	s.Notice = english.Sprintf("Each write is a unit of commands in Redis's protocol, under a line that gives its offset, length and checksums. "+
		"A TTL of %.0f minutes is logged as a deadline, so that a replay at any time has the same result.", ttl.Minutes())
	s.measure(cost("Bytes of log", whole, disk.Len()), cost("Syncs", whole, disk.syncs))

	s = l.step("A transaction is one unit")
	from, syncs := disk.Len(), disk.syncs
	b.check(b.Atomic(accounts, func(tx *store.Tx) error {
		_, taken := tx.IncrBy(accounts[0], -amount)
		_, given := tx.IncrBy(accounts[1], amount)
		return errors.Join(taken, given)
	}))
	s.show(drawLog(disk.Bytes(), from, span{}))
	s.Notice = english.Sprintf("Moving %d from %s to %s takes two INCRBYs, which are logged by their results. They share one checksum and one sync, and the call returns only after that.",
		amount, accounts[0], accounts[1])
	s.measure(cost("Bytes added", whole, disk.Len()-from), cost("Syncs", whole, disk.syncs-syncs))
	return slices.Clone(disk.Bytes())
}

// span is the bytes of a file from one offset up to another.
type span struct{ from, to int }

// drawLog has a row for each header and command from an offset on, and marks those with bad bytes.
func drawLog(file []byte, at int, bad span) inspect.Picture {
	table := inspect.Table{Header: []string{"Offset", "Bytes, with ↵ for CR LF"}}
	for line := range bytes.Lines(file[at:]) {
		if tone, starts := map[byte]inspect.Tone{'#': inspect.Meta, '*': inspect.Data}[line[0]]; starts {
			table.Rows = append(table.Rows, []inspect.Cell{{Text: english.Sprint(at)}, {Tone: tone}})
		}
		row := table.Rows[len(table.Rows)-1]
		row[1].Text += strings.Replace(string(line), "\r\n", "↵", 1)
		if at < bad.to && at+len(line) > bad.from {
			row[0].Changed, row[1].Tone = true, inspect.Special // a terminal's mark beside the bytes would pass for one of them
		}
		at += len(line)
	}
	return picture("", table)
}

// recovered is what replaying a log gives.
type recovered struct {
	end      aof.End
	balances []string
}

func recoverLog(file []byte) (r recovered, err error) {
	err = inLab(store.Options{}, func(b *lab) {
		reader := aof.NewReader("log", bytes.NewReader(file), 0, int64(len(file)))
		for unit, err := reader.Next(); !errors.Is(err, io.EOF); unit, err = reader.Next() {
			if b.check(err); err != nil {
				return
			}
			for _, args := range unit.Commands {
				if args[0] != "select" { // there is only one database here
					b.check(recovery.Run(b.DB, false, args))
				}
			}
		}
		r = recovered{reader.End(), each(accounts, b.get)}
	})
	return r, err
}

func aofTornTail(s *Step, file []byte) error {
	cut := bytes.LastIndex(file, []byte(accounts[1])) + 1
	torn, err := recoverLog(file[:cut])
	if err != nil {
		return err
	}
	start, partial := int(torn.end.Offset), 0
	for size := start; size < len(file); size++ {
		r, err := recoverLog(file[:size])
		if err != nil {
			return err
		}
		if !slices.Equal(r.balances, torn.balances) {
			partial++
		}
	}
	s.Panels = []Panel{{"After the crash", drawLog(file[:cut], 0, span{start, cut})}, {"After recovery", drawLog(file[:start], 0, span{})}}
	s.Notice = english.Sprintf("The power fails with %s's side of the transfer on the disk, and only part of %s's. "+
		"Recovery drops that whole unit, which nobody was told had succeeded, so the balances are %s and %s again.", accounts[0], accounts[1], torn.balances[0], torn.balances[1])
	s.measure(cost("Bytes dropped", whole, torn.end.Torn), cost("Places to cut that unit, all tried", whole, len(file)-start),
		cost("Cuts that leave half a transfer", whole, partial))
	return nil
}

func aofDamage(s *Step, file []byte) error {
	at := bytes.Index(file, []byte("\n100\r")) + 1
	damaged := slices.Clone(file)
	damaged[at] ^= 8
	_, err := recoverLog(damaged)
	damage, found := errors.AsType[*aof.DamageError](err)
	if !found {
		return errors.Join(errors.New("the damage went unnoticed"), err)
	}
	s.show(drawLog(damaged, 0, span{at, at + 1}))
	s.Notice = english.Sprintf("One flipped bit turns a balance of %s into %s, which is still a valid command. "+
		"The checksum fails and sound units follow, so no crash explains it, and the log is refused at offset %d.", file[at:at+3], damaged[at:at+3], damage.Offset)
	return nil
}

func aofSyncs(s *Step) error {
	keys := numbered("key:", 100)
	column := func(name string, write func(*lab)) error {
		return inLoggedLab(func(b *lab, disk *memoryFile) {
			write(b)
			s.compare(name, cost("Syncs", whole, disk.syncs), cost("Bytes of log", whole, disk.Len()))
		})
	}
	s.Notice = english.Sprintf("A sync waits for the disk, and costs far more than the write. In DB.Batch or a pipeline, %d writes wait once, at the end; "+
		"concurrent writers share syncs in the same way.", len(keys))
	return errors.Join(
		column("One by one", func(b *lab) { b.set("v", 0, keys...) }),
		column("In a batch", func(b *lab) {
			b.check(b.Batch(func(db *store.DB) error {
				for _, key := range keys {
					b.check(db.Set(key, "v", 0))
				}
				return nil
			}))
		}))
}
