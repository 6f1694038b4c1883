"""From folders to the catalog: `update` lists the files, unpacks archives and has `parsers` read what has changed."""
