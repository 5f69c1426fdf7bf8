package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/value"
)

var (
	errEmptyMail    = &diag.Kind{Text: "a mail's {1} cannot be NULL or empty"}
	errMailType     = &diag.Kind{Text: "a mail's type is 'text/plain' or 'text/html', and not '{1}'"}
	errMailDisabled = &diag.Kind{Text: "integration {1} is not enabled"}
	errRecipient    = &diag.Kind{Text: "'{1}' is not among the ALLOWED_RECIPIENTS of integration {2}"}
)

// provideMail answers the functions that would send a message. Each shows it instead.
func provideMail(s *session.Session) {
	s.Scope.Provide("SYSTEM$SEND_EMAIL", func(args []value.Value) (value.Value, error) {
		return value.OfBool(true), showMail(s, args)
	})
}

func showMail(s *session.Session, args []value.Value) error {
	if s.WithoutData {
		return nil
	}
	for i, part := range []string{"integration", "recipients", "subject", "content"} {
		if args[i].Text() == "" {
			return errEmptyMail.New(part)
		}
	}
	if len(args) > 4 && !slices.Contains([]string{"text/plain", "text/html"}, strings.ToLower(args[4].Text())) {
		return errMailType.New(args[4].Text())
	}
	if err := checkRecipients(s, args[0].Text(), args[1].Text()); err != nil {
		return err
	}
	showMessage(s, "mail to "+args[1].Text()+", not sent: "+args[2].Text(), args[3].Text())
	return nil
}

func showMessage(s *session.Session, heading, body string) {
	s.Out.Note(heading)
	for line := range strings.Lines(body) {
		s.Out.Print("  " + strings.TrimRight(line, "\r\n"))
	}
}

// checkRecipients holds a mail to its integration's rules. One that no script here has declared has none.
func checkRecipients(s *session.Session, written, recipients string) error {
	parts, err := s.Scope.Split(written)
	if err != nil {
		return err
	}
	name := parts[len(parts)-1]
	declared := declarationOf(s.Scope.FindObject(integration, catalog.Name{Object: name}))
	if strings.EqualFold(declared.get("ENABLED"), "FALSE") {
		return errMailDisabled.New(name)
	}
	allowed := addressesIn(declared.get("ALLOWED_RECIPIENTS"))
	for _, address := range addressesIn(recipients) {
		if len(allowed) > 0 && !slices.Contains(allowed, address) {
			return errRecipient.New(address, name)
		}
	}
	return nil
}

func addressesIn(list string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(list, ",", " ")))
}

var errNoRecipient = diag.ServerKind(14624, 1, diag.ReachStatement,
	`At least one of the following parameters must be specified. "@recipients, @copy_recipients, @blind_copy_recipients".`)

var mailParameters = strings.Fields(`@profile_name @recipients @copy_recipients @blind_copy_recipients @subject @body
	@body_format @importance @sensitivity @file_attachments @query @execute_query_database @attach_query_result_as_file
	@query_attachment_filename @query_result_header @query_result_width @query_result_separator @exclude_query_output
	@append_query_error @query_no_truncate @query_result_no_padding @mailitem_id @from_address @reply_to`)

// showDatabaseMail is sp_send_dbmail. It reads no attachment, and runs no query.
func showDatabaseMail(_ context.Context, s *session.Session, stmt *grammar.Exec) (*session.Result, error) {
	args, err := TextArguments(s, stmt, 0, mailParameters...)
	if err != nil || s.WithoutData {
		return nil, err
	}
	arg := func(name string) string { return args[slices.Index(mailParameters, name)] }
	to := cmp.Or(arg("@recipients"), arg("@copy_recipients"), arg("@blind_copy_recipients"))
	if to == "" {
		return nil, errNoRecipient.New()
	}
	body := arg("@body")
	if query := arg("@query"); query != "" {
		body += "\n(with the result of " + query + ")"
	}
	showMessage(s, "mail to "+to+", not sent: "+cmp.Or(arg("@subject"), "SQL Server Message"), body)
	return nil, nil
}
