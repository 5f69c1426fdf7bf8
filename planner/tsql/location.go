package tsql

import (
	"strings"

	"copyinto/planner/plan"
	"copyinto/planner/query"
)

// locate sets the plan's input and its error file.
func (pl *Planner) locate(s *statement, p *plan.Load, match plan.Match) error {
	for _, path := range s.paths {
		location, err := pl.location(s.dataSource, path.Value)
		if err != nil {
			return err.At(s.spanOf("DATA_SOURCE"))
		}
		location.Match = match
		if s.credential != nil {
			location.Credentials = s.credential
		}
		p.Input.Locations = append(p.Input.Locations, location)
		// A folder or a pattern that holds nothing is only warned of.
		namesOneFile := !strings.Contains(path.Value, "*") && !strings.HasSuffix(plan.Public(path.Value), "/")
		if match == plan.MatchExact || namesOneFile {
			if err := pl.Files.Require(p, location); err != nil {
				return query.At(err, path)
			}
		}
	}
	if s.errorFile == "" || p.Format.Type == plan.Parquet {
		return nil
	}
	errorFile, err := pl.location(s.errorFileSource, s.errorFile)
	if err != nil {
		return err.At(s.spanOf("ERRORFILE_DATA_SOURCE"))
	}
	p.Bulk = plan.BulkRules{ErrorFile: &errorFile, ErrorFolder: isLake[s.dialect]}
	if p.Bulk.ErrorFolder && s.errorFileSource == "" {
		errorFile = errorFolder(s, p.Input.Locations[0])
	}
	return nil
}

// errorFolder places Fabric's ERRORFILE, where a path starts at the root of the source's container.
func errorFolder(s *statement, source plan.Location) plan.Location {
	folder := plan.Location{URL: s.errorFile, Credentials: source.Credentials}
	if root := container(source); root != "" && !strings.Contains(s.errorFile, "://") {
		_, signature := plan.SplitQuery(source.URL)
		folder.URL, folder.Path = root+signature, strings.TrimLeft(s.errorFile, "/")
	} else if s.errorCredential != nil {
		folder.Credentials = s.errorCredential
	} else if account(folder) != account(source) {
		// A secret goes only to the account that it was given for.
		folder.Credentials = nil
	}
	return folder
}

// segments splits a remote location into its scheme and host, and the names after them.
func segments(location plan.Location) (origin string, names []string) {
	url, _ := plan.SplitQuery(location.URL)
	if !plan.IsRemote(url) {
		return "", nil
	}
	scheme, rest, _ := strings.Cut(url, "://")
	names = strings.Split(strings.TrimRight(rest, "/")+"/"+location.Path, "/")
	return scheme + "://" + names[0], names[1:]
}

func account(location plan.Location) string {
	origin, _ := segments(location)
	return origin
}

// container is the URL of a remote location's container, and "" for a local path.
func container(location plan.Location) string {
	origin, names := segments(location)
	if !strings.HasPrefix(strings.ToLower(origin), "http") {
		// Other schemes name the container in the host.
		return origin
	}
	host := strings.TrimPrefix(strings.TrimPrefix(origin, "https://"), "http://")
	if len(names) > 2 && (strings.HasPrefix(host, "127.0.0.1") || strings.HasPrefix(host, "localhost")) {
		// An emulator names the account in the path.
		return origin + "/" + names[0] + "/" + names[1]
	}
	return origin + "/" + names[0]
}
