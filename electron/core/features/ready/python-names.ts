/** `sys.stdlib_module_names` of Python 3.10 to 3.13, without the private ones. */
export const STANDARD_LIBRARY = new Set(
  `abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64
  bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop
  collections colorsys compileall concurrent configparser contextlib contextvars copy copyreg crypt csv
  ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip
  enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt
  getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib
  inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap
  marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath
  nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil
  platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc
  pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets
  select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3
  sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau
  symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time
  timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing
  unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib
  xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`.split(/\s+/),
)

/** Packages whose import name is not their own, with or without `python-`, `py` or a suffix such as `-binary`. */
export const PACKAGES_OF = new Map(
  Object.entries({
    attr: ['attrs'],
    bs4: ['beautifulsoup4'],
    bson: ['pymongo'],
    crypto: ['pycryptodome'],
    cryptodome: ['pycryptodomex'],
    cv2: ['opencv-python', 'opencv-contrib-python'],
    dns: ['dnspython'],
    fitz: ['pymupdf'],
    fpdf: ['fpdf2'],
    git: ['gitpython'],
    googleapiclient: ['google-api-python-client'],
    grpc: ['grpcio'],
    'mpl-toolkits': ['matplotlib'],
    mysqldb: ['mysqlclient'],
    odf: ['odfpy'],
    pil: ['pillow'],
    'pkg-resources': ['setuptools'],
    'rest-framework': ['djangorestframework'],
    skimage: ['scikit-image'],
    sklearn: ['scikit-learn'],
    websocket: ['websocket-client'],
    win32api: ['pywin32'],
    win32com: ['pywin32'],
  }),
)

/** Imports that many packages share, and what those packages' names start with. */
export const NAMESPACES = new Map(
  Object.entries({
    azure: /^azure-/,
    google: /^(?:google-|protobuf$)/,
    mysql: /^mysql-connector/,
    opentelemetry: /^opentelemetry-/,
    pdfminer: /^pdfminer-/,
    ruamel: /^ruamel-/,
    zope: /^zope-/,
  }),
)
