// Ratios runs the benchmarks and prints Markdown tables of marrow against its peers, with each
// target beside its figures and misses marked. Run it inside the bench module.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const benchPackage = "github.com/marrow/marrow/bench"

type options struct {
	suite, filter, benchtime   string
	save, from, program, chart string
	count                      int
	quick                      bool
	cases                      selection
	view
}

func main() {
	var o options
	flag.StringVar(&o.suite, "suite", strings.Join(suiteNames(), ","), "run only the suites in this `list`")
	flag.BoolVar(&o.each, "each", false, "list every case of the commands suite, not only the worst")
	flag.BoolVar(&o.terse, "terse", false, "print no progress and no closing list, and commands in columns for a terminal")
	flag.IntVar(&o.worst, "worst", 0, "cut each list of the worst ratios to `n` lines")
	flag.StringVar(&o.program, "bin", "", "run this `program` from go test -c, rather than build one")
	flag.StringVar(&o.chart, "chart", "", "also draw the headline ratios in an SVG `file`")
	o.cases.declare()
	flag.StringVar(&o.filter, "filter", "", "run only benchmarks whose name matches this `regexp`, such as 'Get/keys=10k.*(marrow|otter)'")
	flag.IntVar(&o.count, "count", 1, "run everything `n` times over, and take medians")
	flag.BoolVar(&o.quick, "quick", false, "run fewer shapes and traces, more briefly")
	flag.StringVar(&o.benchtime, "benchtime", "", "time each benchmark for this long, as in go test (`1s` or 1000x)")
	flag.StringVar(&o.save, "save", "", "also write the raw results to `file`, for benchstat or -from")
	flag.StringVar(&o.from, "from", "", "run nothing, and read results from a `list` of files")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "ratios:", err)
		os.Exit(1)
	}
}

// run prints what was measured even if a later benchmark failed.
func (o options) run(ctx context.Context) error {
	if _, err := regexp.Compile(o.filter); err != nil {
		return fmt.Errorf("-filter: %w", err)
	}
	if o.count < 1 || flag.NArg() > 0 {
		return errors.New("want only flags, and a -count of at least 1; see -help")
	}
	if o.cases.narrows() {
		if o.filter != "" {
			return errors.New("-filter does not go with -family, -command, -size or -args")
		}
		o.suite, o.filter = "commands", o.cases.filter()
	}
	tables, err := pick(o.suite)
	if err != nil {
		return fmt.Errorf("-suite: %w", err)
	}
	var raw []byte
	if o.from != "" {
		raw, err = readAll(o.from)
	} else {
		raw, err = o.measure(ctx, tables)
	}
	if o.save != "" && len(raw) > 0 {
		err = errors.Join(err, os.WriteFile(o.save, raw, 0o644))
	}
	r := parse(string(raw))
	if len(r.samples) == 0 {
		return errors.Join(err, errors.New("no results"))
	}
	fmt.Print(render(r, tables, o.view))
	if o.chart != "" {
		err = errors.Join(err, draw(r.headlines(tables), o.chart))
	}
	return err
}

func readAll(list string) (raw []byte, err error) {
	for name := range strings.SplitSeq(list, ",") {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		raw = append(append(raw, data...), '\n')
	}
	return raw, nil
}

// measure runs whole rounds, so that a slow spell of the machine falls on marrow and its peers alike.
func (o options) measure(ctx context.Context, tables []table) ([]byte, error) {
	if o.program == "" {
		dir, err := os.MkdirTemp("", "ratios")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		o.program = filepath.Join(dir, "bench.exe")
		if err := execute(ctx, os.Stderr, "go", "test", "-c", "-o", o.program, benchPackage); err != nil {
			return nil, fmt.Errorf("building the benchmarks: %w", err)
		}
	}
	for _, variable := range []string{"MARROW_DATA", "MARROW_REDIS", "MARROW_VALKEY"} {
		if os.Getenv(variable) == "" {
			fmt.Fprintf(os.Stderr, "ratios: %s is not set, so what needs it is skipped\n", variable)
		}
	}
	var raw bytes.Buffer
	out := io.MultiWriter(&raw, progress{})
	if o.terse {
		out = &raw
	}
	for range o.count {
		for _, t := range slices.CompactFunc(slices.Clone(tables), func(a, b table) bool { return a.name == b.name }) {
			err := execute(ctx, out, o.program, "-test.run=^$", "-test.bench=^Benchmark"+t.name+"$",
				"-test.benchtime="+o.length(t), "-test.short="+strconv.FormatBool(o.quick), "-filter="+o.filter,
				"-sides="+o.cases.sides, "-profile="+o.cases.profile)
			if err != nil {
				if o.terse {
					_, _ = os.Stderr.Write(raw.Bytes()[max(0, raw.Len()-2000):])
				}
				return raw.Bytes(), fmt.Errorf("%s: %w", t.name, err)
			}
		}
	}
	return raw.Bytes(), nil
}

func (o options) length(t table) string {
	switch {
	case o.benchtime != "" && t.length != once:
		return o.benchtime
	case o.quick:
		return t.length.quick
	}
	return t.length.full
}

func execute(ctx context.Context, out io.Writer, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	return cmd.Run()
}

// progress echoes benchmark output to standard error, without the line that ends each table's run.
type progress struct{}

func (progress) Write(p []byte) (int, error) {
	_, err := os.Stderr.WriteString(strings.TrimSuffix(string(p), "PASS\n"))
	return len(p), err
}
