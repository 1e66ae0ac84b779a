"""With fuzzyseg, Cython and setuptools installed: python setup.py build_ext --inplace"""

from Cython.Build import cythonize
from setuptools import Extension, setup

import fuzzyseg

extension = Extension("embedded", ["embedded.pyx"], include_dirs=[fuzzyseg.get_include()])
setup(name="embedded", ext_modules=cythonize([extension]))
