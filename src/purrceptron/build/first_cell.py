# @title Run this cell first: it finds the lesson's files, or asks for the zip
def _open_lesson(lesson: str, notebook: str) -> None:
    # Imported in here, so that no answer comes to lean on a name that the grader lacks.
    import json
    import os
    import sys
    import zipfile
    import zlib
    from contextlib import suppress
    from pathlib import Path

    description = "selfcheck.json"

    def is_unzipped_in(folder: Path) -> bool:
        with suppress(OSError, ValueError, KeyError):
            return bool(json.loads((folder / description).read_bytes())["name"] == lesson)
        return False

    def unzip_if_ours(path: Path, folder: Path) -> bool:
        damage = (zipfile.BadZipFile, zlib.error, ValueError, KeyError, StopIteration)
        with suppress(*damage), zipfile.ZipFile(path) as archive:
            found = next(each for each in archive.namelist() if Path(each).name == description)
            if json.loads(archive.read(found))["name"] != lesson or archive.testzip():
                return False
            # Safari unzips downloads, and a folder that is zipped again lies one level deeper.
            top = found.removesuffix(description)
            members = [each for each in archive.infolist() if each.filename.startswith(top)]
            # The description goes last, as it says that all the rest is there.
            for member in sorted(members, key=lambda each: each.filename == found):
                member.filename = name = member.filename.removeprefix(top)
                # A blank copy of this notebook could be handed in by mistake.
                if name not in ("", notebook) and not os.path.lexists(folder / name):
                    archive.extract(member, folder)
            return True
        return False

    def unzip_newest(folder: Path) -> bool:
        zips = sorted(filter(Path.is_file, Path().glob("*.zip")), key=os.path.getmtime)
        return any(unzip_if_ours(path, folder) for path in reversed(zips))

    if is_unzipped_in(Path()):
        return
    folder = Path(lesson).absolute()
    if not (is_unzipped_in(folder) or unzip_newest(folder)):
        if "google.colab" not in sys.modules:
            raise FileNotFoundError(
                f"Put {lesson}.zip beside this notebook, in {Path.cwd()}, and run this cell again."
            )
        print(f"Choose {lesson}.zip, the file that this notebook came in.")
        sys.modules["google.colab"].files.upload()
        if not unzip_newest(folder):
            raise FileNotFoundError(
                f"That was not {lesson}.zip, or not all of it. Run this cell again, and choose it."
            )
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    print(f"Ready. The lesson's files are in {folder}")
