package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/peterh/liner"
)

// Prompt talks with the user at the process's terminal until they leave. An empty path keeps no history file.
func (s *Session) Prompt(ctx context.Context, historyPath string) (err error) {
	// Ctrl-C between two commands must not end the process either.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	defer signal.Stop(ignored)

	history, earlier, err := openHistory(historyPath)
	if err != nil {
		s.remark("(history is not kept: %v)", err)
	}
	editor := liner.NewLiner()
	defer func() { err = errors.Join(err, editor.Close()) }()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(s.complete)
	for _, line := range earlier {
		editor.AppendHistory(line)
	}
	for s.attended = true; !s.ended; {
		line, err := editor.Prompt(s.prompt())
		if errors.Is(err, io.EOF) {
			s.printf("\n")
			break
		} else if err != nil && !errors.Is(err, liner.ErrPromptAborted) {
			return err
		}
		s.remember(editor, history, line)
		if err := s.interruptible(ctx, line); err != nil {
			return err
		}
	}
	return s.out.Flush()
}

func (s *Session) remember(editor *liner.State, h *history, line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	editor.AppendHistory(line)
	if err := h.add(line); err != nil {
		s.remark("(history is no longer kept: %v)", err)
	}
}

func (s *Session) interruptible(ctx context.Context, line string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if ok := s.line(ctx, line); ok && ctx.Err() != nil {
		s.printf("(interrupted)\n")
	}
	return s.out.Flush()
}
