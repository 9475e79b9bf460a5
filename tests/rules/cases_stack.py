from tests.support import Case

VALUES = "values: {volcano: {basic: {image_pull_policy: Never}}}\n"

CASES = [Case("values-unused", bad=VALUES, good=VALUES + "volcano: {enabled: true}", says="not volcano")]
