package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/marrow/marrow/internal/explain"
)

func newExplainCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "explain [TOPIC]",
		Short: "Step through a lesson on how a part of Redis works",
		Long: `Run a lesson on marrow's own code, with pictures of before and after, and
measured costs. Only the timings differ from run to run. On a terminal, Enter
shows the next step and q quits; in a pipe, all the steps are printed.

` + topicList(),
		Example: `  marrow explain cascade
  marrow explain rehash --html rehash.html
  marrow explain hll --markdown > hll.md`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return runExplain(cmd, args, markdown) },
	}
	for _, t := range explain.Topics {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(t.Name, t.Summary))
	}
	cmd.Flags().String("html", "", "write one self-contained page with step controls to this `FILE`")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown")
	cmd.MarkFlagsMutuallyExclusive("html", "markdown")
	return cmd
}

func topicList() string {
	lines := []string{"Topics:"}
	for _, t := range explain.Topics {
		lines = append(lines, fmt.Sprintf("  %-11s%s", t.Name, t.Summary))
	}
	return strings.Join(lines, "\n")
}

func runExplain(cmd *cobra.Command, args []string, markdown bool) error {
	if len(args) == 0 {
		if markdown || cmd.Flags().Changed("html") {
			return errors.New("--html and --markdown need a topic, as in: marrow explain cascade --html cascade.html")
		}
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n\nRun one with: %s TOPIC\n", topicList(), cmd.CommandPath()); err != nil {
			return failure{err}
		}
		return nil
	}
	topic, err := explain.Find(args[0])
	if err != nil {
		return err
	}
	page, err := newOutput(cmd, "html", "")
	if err != nil {
		return err
	}
	return failed(teach(cmd, topic, page, markdown))
}

func teach(cmd *cobra.Command, topic explain.Topic, page output, markdown bool) error {
	lesson, err := topic.Run()
	if err != nil {
		return err
	}
	in, out := cmd.InOrStdin(), cmd.OutOrStdout()
	switch {
	case page.path != "":
		return page.write(lesson.HTML())
	case markdown:
		_, err = io.WriteString(out, lesson.Markdown())
	case isTerminal(in) && isTerminal(out):
		err = stepThrough(lesson.Text(textOptions(out)), in, out)
	default:
		_, err = io.WriteString(out, strings.Join(lesson.Text(textOptions(out)), "\n"))
	}
	return err
}

// stepThrough waits for a line between screens. It stops at q, or at the end of the input.
func stepThrough(screens []string, in io.Reader, out io.Writer) error {
	answers := bufio.NewScanner(in)
	last := len(screens) - 1
	for _, screen := range screens[:last] {
		if _, err := fmt.Fprint(out, screen, "\n[Enter for the next step, q to quit] "); err != nil {
			return err
		}
		answered := answers.Scan()
		if _, err := fmt.Fprintln(out); err != nil || !answered || strings.EqualFold(strings.TrimSpace(answers.Text()), "q") {
			return cmp.Or(err, answers.Err())
		}
	}
	_, err := io.WriteString(out, screens[last])
	return err
}
