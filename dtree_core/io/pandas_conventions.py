"""How pandas types a column of texts, and names an index that had no name."""

import numpy as np
import pandas as pd

#: What pandas 3 calls "str". Never ask for it by that name: pandas 2 then writes each blank out,
#: as the text "None" or "nan".
TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)

#: How Arrow and Parquet name a pandas index that had no name.
PANDAS_INDEX = "__index_level_"
