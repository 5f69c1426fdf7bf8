package client

import (
	"context"
	"strings"

	"copyinto/grammar"
	"copyinto/grammar/diag"
)

// Command is a line that the client obeys itself.
type Command struct {
	// Argument describes what follows the name, in brackets when it may be left out.
	Name, Argument, Help string
	// Choices complete the argument.
	Choices []string
	run     func(ctx context.Context, c *Client, argument string) error
}

// unquote removes the quotes, if any, around a command's argument. Within them, two stand for one.
func unquote(text string) string {
	for _, quote := range []string{`"`, "'"} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
		}
	}
	return text
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text, " \t(")
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

var (
	errUsage          = &diag.Kind{Text: "usage: {1}"}
	errUnknownCommand = &diag.Kind{Text: "there is no command {1}"}
)

func (c *Client) runCommand(ctx context.Context, piece grammar.Piece) error {
	name, argument := cutWord(strings.TrimSuffix(piece.Source.Text, ";"))
	if bangs := strings.Index(name, "!!"); bangs >= 0 {
		name = name[:bangs+len("!!")]
	}
	var known []string
	for _, command := range append(Commands(), vendorCommands()...) {
		known = append(known, command.Name)
		switch {
		case !strings.EqualFold(command.Name, name):
		case argument == "" && command.Argument != "" && command.Argument[0] != '[':
			return errUsage.New(command.Name + " " + command.Argument)
		default:
			return command.run(ctx, c, argument)
		}
	}
	if name[0] != '.' {
		return diag.NotSupported.New("the client command " + name)
	}
	hint := diag.DidYouMean(name, known)
	if hint == "" {
		hint = ".help lists the commands"
	}
	return errUnknownCommand.New(name).WithHint(hint)
}
