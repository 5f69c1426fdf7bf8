package client

import (
	"context"
	"maps"
	"slices"
	"strings"

	"copyinto/grammar/diag"
)

// snowSQLOption is a setting of SnowSQL's !set. One with neither apply nor noEffect is refused.
type snowSQLOption struct {
	apply func(c *Client, setting string) error
	// noEffect is the reason why the option changes nothing here.
	noEffect string
}

var (
	aboutResults    = snowSQLOption{noEffect: "`--format` decides how results are shown"}
	aboutMessages   = snowSQLOption{noEffect: "every statement runs in turn, with copyinto's own messages"}
	aboutEditing    = snowSQLOption{noEffect: "the shell has its own line editor"}
	aboutConnection = snowSQLOption{noEffect: "there is no connection, no client to upgrade, and no client's log"}
)

var snowSQLOptions = map[string]snowSQLOption{
	"environment_variables": {apply: importVariables},
	"exit_on_error":         {apply: onOrOff(exitOnError)},
	"force_put_overwrite":   {apply: onOrOff(forcePutOverwrite)},
	"stop_on_error":         {apply: onOrOff(stopOnError)},
	"variable_substitution": {apply: onOrOff(substituteVariables)},

	"empty_for_null_in_tsv": aboutResults, "execution_only": aboutResults, "header": aboutResults,
	"json_result_force_utf8_decoding": aboutResults, "output_format": aboutResults, "paging": aboutResults,
	"rowset_size": aboutResults, "wrap": aboutResults,

	"echo": aboutMessages, "friendly": aboutMessages, "progress_bar": aboutMessages, "quiet": aboutMessages,
	"remove_comments": aboutMessages, "remove_trailing_semicolons": aboutMessages, "results": aboutMessages,
	"sfqid": aboutMessages, "sfqid_in_error": aboutMessages, "timing": aboutMessages,
	"timing_in_output_file": aboutMessages,

	"auto_completion": aboutEditing, "editor": aboutEditing, "key_bindings": aboutEditing,
	"prompt_format": aboutEditing, "syntax_style": aboutEditing,

	"client_session_keep_alive": aboutConnection, "client_store_temporary_credential": aboutConnection,
	"fix_parameter_precedence": aboutConnection, "insecure_mode": aboutConnection, "login_timeout": aboutConnection,
	"log_bootstrap_file": aboutConnection, "log_file": aboutConnection, "log_level": aboutConnection,
	"noup": aboutConnection, "version": aboutConnection,

	"output_file": {}, "sql_delimiter": {}, "sql_split": {},
}

var (
	errNoOption = &diag.Kind{Text: "SnowSQL has no option {1}"}
	errNotFlag  = &diag.Kind{Text: "this option is true or false, not '{1}'"}
)

func setOption(_ context.Context, c *Client, argument string) error {
	name, setting := cutWord(strings.Replace(argument, "=", " ", 1))
	name = strings.ToLower(name)
	option, known := snowSQLOptions[name]
	switch {
	case !known:
		return errNoOption.New(name).WithHint(diag.DidYouMean(name, slices.Sorted(maps.Keys(snowSQLOptions))))
	case option.noEffect != "":
		return nil
	case option.apply == nil:
		return diag.NotSupported.New("the SnowSQL option " + name)
	}
	return option.apply(c, unquote(setting))
}

func onOrOff(apply func(c *Client, on bool) error) func(*Client, string) error {
	return func(c *Client, setting string) error {
		switch word, _ := cutWord(strings.ToLower(setting)); strings.TrimSuffix(word, ";") {
		case "true", "on", "yes", "1":
			return apply(c, true)
		case "false", "off", "no", "0":
			return apply(c, false)
		}
		return errNotFlag.New(setting)
	}
}

func exitOnError(c *Client, on bool) error {
	c.keepGoing(!on)
	return nil
}

// stopOnError is off from the start in SnowSQL, so turning it off does not undo exit_on_error.
func stopOnError(c *Client, on bool) error {
	if on {
		c.keepGoing(false)
	}
	return nil
}

func forcePutOverwrite(_ *Client, on bool) error {
	if on {
		return diag.NotSupported.New("force_put_overwrite").WithHint("add OVERWRITE = TRUE to each PUT")
	}
	return nil
}

func substituteVariables(c *Client, on bool) error {
	c.variables.snowSQL = &on
	return nil
}

func importVariables(c *Client, names string) error {
	for name := range strings.SplitSeq(names, ",") {
		name = strings.TrimSpace(name)
		if text, ok := c.process.Env(name); ok {
			c.variables.set(name, text)
		}
	}
	return nil
}
