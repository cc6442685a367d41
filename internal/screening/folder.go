package screening

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folder is the lists in use, and what is wrong with the files as they stand.
type folder struct {
	editions map[Source]edition
	// refused are files that should hold a list and cannot be trusted. notes are the lesser faults.
	refused, notes []Fault
}

// visibleFiles leaves out what the system, a volume's mount or a copy under way keeps in a folder.
func visibleFiles(dir string) ([]fs.DirEntry, error) {
	files, err := os.ReadDir(dir)
	return slices.DeleteFunc(files, func(f fs.DirEntry) bool { return strings.HasPrefix(f.Name(), ".") || f.Name() == "lost+found" }), err
}

// readFolder judges each list by itself. One whose files are refused stays as it last was.
func readFolder(dir string, last map[Source]edition) folder {
	f := folder{editions: map[Source]edition{}}
	files := f.readFiles(dir)
	held := map[Source]bool{}
	for source, e := range last {
		if held[source] = slices.ContainsFunc(f.refused, func(r Fault) bool { return e.has(r.File) }); held[source] {
			files = slices.DeleteFunc(files, func(file listFile) bool { return e.has(file.name) })
		}
	}
	found := sortFiles(files)
	for _, source := range sources {
		e := found[source]
		if held[source] {
			e = last[source]
		} else if fault := e.check(last[source]); fault != nil {
			f.refused, e = append(f.refused, *fault), last[source]
		}
		if e.entries != nil {
			f.editions[source] = e
			f.noteCopies(source, e.entries)
			f.noteCopies(source, e.aliases)
		}
	}
	return f
}

func (e edition) has(name string) bool {
	return slices.ContainsFunc(e.files(), func(f listFile) bool { return f.name == name })
}

func (f *folder) readFiles(dir string) (files []listFile) {
	visible, err := visibleFiles(dir)
	if err != nil {
		f.refused = append(f.refused, Fault{"the folder", err.Error()})
	}
	for _, v := range visible {
		switch file, err := readListFile(filepath.Join(dir, v.Name())); {
		case err != nil:
			f.refused = append(f.refused, Fault{v.Name(), err.Error()})
		case file.role == holdsNoList:
			f.notes = append(f.notes, Fault{v.Name(), "not read: it is not one of OFAC's CSV files, nor the UN's, the EU's or the UK's XML file"})
		default:
			files = append(files, file)
		}
	}
	return files
}

// sortFiles gives each file to its list. A file of aliases goes to the one of OFAC's that has more of its entries.
func sortFiles(files []listFile) map[Source]edition {
	editions := map[Source]edition{}
	for _, file := range files {
		if file.role == holdsEntries {
			editions[file.source] = edition{entries: append(editions[file.source].entries, file)}
		}
	}
	for _, file := range files {
		if file.role == holdsAliases {
			source := SDN
			if editions[Consolidated].orphans(file) < editions[SDN].orphans(file) {
				source = Consolidated
			}
			editions[source] = edition{editions[source].entries, append(editions[source].aliases, file)}
		}
	}
	return editions
}

func (f *folder) noteCopies(source Source, files copies) {
	for _, file := range files {
		if newest := files.newest(); file.name != newest.name {
			f.notes = append(f.notes, *faultf(file.name, "is another edition of the %s list than %s: both are screened until one is removed", source, newest.name))
		}
	}
}
