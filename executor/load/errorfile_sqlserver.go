package load

import (
	"context"
	"strconv"

	"copyinto/executor/files"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
)

const companionSuffix = ".Error.Txt"

var errCannotOpen = &diag.Kind{TSQL: diag.TSQL{Number: 4861, Level: 16, State: 1, Reach: diag.ReachScope,
	Text: `Cannot bulk load because the file "{1}" could not be opened. Operating system error code {2}.`}}

var warnNoFolder = diag.HazardKind("the folder of ERRORFILE '{1}' is made here if need be, " +
	"but the server fails with Msg 4861")

const folderHint = "create the folder first"

// prepareServerFiles refuses a file that exists, as the server does, with a message for each of the two.
func prepareServerFiles(ctx context.Context, s *session.Session, errorFile plan.Location) error {
	store := s.Files
	if store.LacksFolder(errorFile) {
		name := errorFile.URL.String() + errorFile.PublicPath()
		if s.Scope.Server.Exact {
			return errCannotOpen.New(name, "3(The system cannot find the path specified.)").WithHint(folderHint)
		}
		s.Scope.Warn(warnNoFolder.New(name).WithHint(folderHint))
	}
	var refusal *diag.Error
	for _, location := range []plan.Location{errorFile, withSuffix(errorFile, companionSuffix)} {
		file, err := store.Find(ctx, location)
		if files.NotFound.Is(err) {
			continue
		} else if err != nil {
			return err
		}
		exists := errCannotOpen.New(file.URL, "80(The file exists.)")
		if refusal != nil {
			exists.Before = []*diag.Error{refusal}
		}
		refusal = exists
	}
	if refusal != nil {
		return refusal.WithHint("move or delete the error files of the earlier load, or give ERRORFILE a new name")
	}
	err := store.CheckWrite(errorFile)
	if files.Failed.Is(err) {
		denied := errCannotOpen.New(diag.From(err).Args[0], "5(Access is denied.)")
		denied.Notes, denied.Cause = []string{err.Error()}, err
		return denied
	}
	return err
}

func serverLayout(p *plan.Load) errorFileLayout {
	return errorFileLayout{
		records:  *p.Bulk.ErrorFile,
		details:  withSuffix(*p.Bulk.ErrorFile, companionSuffix),
		describe: companionLine,
	}
}

func companionLine(line []byte, r *fault.Reject, offset int64) []byte {
	line = strconv.AppendInt(append(line, "Row "...), r.Record, 10)
	line = strconv.AppendInt(append(line, " File Offset "...), r.Offset, 10)
	line = strconv.AppendInt(append(line, " ErrorFile Offset "...), offset, 10)
	line = append(append(line, " - HRESULT "...), hresult(r.Faults[0].Kind)...)
	return append(line, "\r\n"...)
}

func hresult(kind fault.Kind) string {
	switch kind {
	case fault.Conversion, fault.Encoding:
		return "0x80020005"
	case fault.Overflow:
		return "0x8002000A"
	}
	return "0x80004005"
}
