from synthwidget.cli import main

raise SystemExit(main())
