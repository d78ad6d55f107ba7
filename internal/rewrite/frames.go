package rewrite

import (
	"cmp"

	"gcprof/internal/jsparse"
	"gcprof/internal/model"
)

// Frame returns the frame that a recording has for one of the script's functions.
func (s *Script) Frame(f *jsparse.Function) model.Frame {
	line, column := s.Position(f.EntryOffset)
	return s.Maps.Frame(model.Frame{Function: cmp.Or(f.Name, "(anonymous)"), File: s.Location, Line: line, Column: column, Start: line})
}

// findOriginalOwner returns the function's Owner as the user wrote it, before a minifier renamed it.
func (s *Script) findOriginalOwner(tree *jsparse.Tree, f *jsparse.Function) string {
	if f.Owner == "" || f.OwnerIdentifier == nil {
		return f.Owner
	}
	return s.Maps.Identifier(s.Location, tree.Offset(f.OwnerIdentifier.Idx0()), f.Owner)
}
